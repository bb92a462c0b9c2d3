"""The commands behind build.sh."""
