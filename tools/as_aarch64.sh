#!/bin/sh
# Usage: as_aarch64.sh FOLDER COMMAND...
#
# Runs a command where aarch64 programs start as on an Arm machine, also with an empty environment,
# and where gcc builds them. FOLDER is empty scratch space. All of it happens in a user and mount
# namespace of the command's own, which has its own binfmt_misc from Linux 6.7; older kernels refuse.
set -eu

# shellcheck disable=SC2016 # The inner shell expands these.
exec unshare --user --map-root-user --mount sh -euc '
    cd "$1"
    mkdir binfmt bin lib
    mount -t binfmt_misc none binfmt
    magic="\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00"
    mask="\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff"
    printf %s ":aarch64:M::$magic:$mask:$(command -v qemu-aarch64):" >binfmt/register

    cp -a /usr/aarch64-linux-gnu/lib lib/aarch64-linux-gnu
    ln -s aarch64-linux-gnu/ld-linux-aarch64.so.1 lib/
    mount -t overlay -o lowerdir=lib:/usr/lib none /usr/lib

    ln -s "$(command -v aarch64-linux-gnu-gcc)" bin/gcc
    PATH="$PWD/bin:$PATH"
    cd "$OLDPWD"
    shift
    exec "$@"
' as_aarch64 "$@"
