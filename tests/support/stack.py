"""A random, sound stack of small packages over a framework, and the faults that can befall it."""

import os
import shutil
import zipfile

from . import fake

# Each component's wheel, its library below site-packages, and a function of that.
COMPONENTS = {
    "cudart": ("nvidia-cuda-runtime-cu12", "nvidia/cuda_runtime/lib/libcudart.so.12", "cudaFree"),
    "cufft": ("nvidia-cufft-cu12", "nvidia/cufft/lib/libcufft.so.11", "cufftPlan1d"),
    "nvrtc": ("nvidia-cuda-nvrtc-cu12", "nvidia/cuda_nvrtc/lib/libnvrtc.so.12", "nvrtcVersion"),
}
FIRST_LINE = "import cudapathfinder; cudapathfinder.preload_for(core)\n"


class Package:
    """One extension, which links some components, a helper of its own, and maybe the framework."""

    def __init__(self, site, name, chance):
        self.site, self.name, self.core = site, name, site / name / "_core.so"
        self.components = ["cudart", *chance.sample(["cufft", "nvrtc"], chance.randint(0, 2))]
        self.has_run_path, self.has_first_line = chance.choice([(1, 0), (0, 1), (1, 1)])
        self.framework = chance.choice([None, "engine", "engine==2.0"])
        self.framework_calls, self.helper_defines, self.system = ["start"], ["help"], {}

    def install(self):
        needs = {"libhelper.so": ["help"], **self.system}
        run_path, requires = ["$ORIGIN"], ["cudapathfinder"] * self.has_first_line
        for wheel, path, function in map(COMPONENTS.get, self.components):
            needs[os.path.basename(path)] = [function]
            run_path += ["$ORIGIN/../" + os.path.dirname(path)] * self.has_run_path
            requires.append(wheel)
        code = "import ctypes\ncore = __path__[0] + '/_core.so'\n"
        if self.framework:
            needs["libengine.so"] = self.framework_calls
            code, requires = code + "import engine\n", [*requires, self.framework]
        code += FIRST_LINE * self.has_first_line + "ctypes.CDLL(core)\n"
        self.files = [
            fake.library(self.core, (), needs, flags=fake.runpath(":".join(run_path))),
            fake.library(self.core.with_name("libhelper.so"), self.helper_defines),
            fake.file(self.core.with_name("__init__.py"), code),
        ]
        self.info = fake.dist_info(self.site, self.name, "1.0", *self.files, requires=requires)

    def wheel(self, folder):
        path = folder / f"{self.name}.whl"
        with zipfile.ZipFile(path, "w") as archive:
            for file in [*self.files, self.info / "METADATA"]:
                archive.write(file, file.relative_to(self.site))
            archive.writestr(f"{self.info.name}/WHEEL", f"Tag: py3-none-linux_{os.uname().machine}")
        return path


class Stack:
    """The wheels, the framework `engine`, and up to three packages. Faults go to the first."""

    def __init__(self, site, chance):
        self.site = site
        for wheel, path, function in COMPONENTS.values():
            fake.dist_info(site, wheel, "12.4.1", fake.library(site / path, [function]))
        self.install_framework("2.0", ["start"])
        names = ["alpha", "beta", "gamma"][: chance.randint(1, 3)]
        self.packages = [Package(site, name, chance) for name in names]
        self.victim = self.packages[0]

    def install_framework(self, version, defines):
        wheel, path, function = COMPONENTS["cudart"]
        for info in self.site.glob("engine-*"):
            shutil.rmtree(info)
        to_runtime = fake.runpath("$ORIGIN/../" + os.path.dirname(path))
        needs = {"libcudart.so.12": [function]}
        core = fake.library(self.site / "engine/libengine.so", defines, needs, flags=to_runtime)
        code = "import ctypes\nctypes.CDLL(__path__[0] + '/libengine.so')\n"
        init = fake.file(core.with_name("__init__.py"), code)
        fake.dist_info(self.site, "engine", version, core, init, requires=[wheel])

    def install(self, fault=None):
        """Install the packages, with one of FAULTS."""
        if fault in BUILD_FAULTS:
            fault(self)
        for package in self.packages:
            package.install()
        if fault in INSTALL_FAULTS:
            fault(self)

    def victims_wheel(self):
        wheel, path, _ = COMPONENTS[self.victim.components[-1]]
        return next(self.site.glob(wheel.replace("-", "_") + "-*")), self.site / path


def nothing_reaches_the_wheels(stack):
    stack.victim.has_run_path, stack.victim.has_first_line, stack.victim.framework = 0, 0, None


def the_helper_lacks_a_function(stack):
    stack.victim.helper_defines = []


def a_system_library_is_absent(stack):
    stack.victim.system = {"libplacement.so.1": ["place"]}


def built_for_another_framework(stack):
    stack.victim.framework, stack.victim.framework_calls = "engine", ["stop"]


def the_framework_is_downgraded(stack):
    stack.victim.framework = "engine==2.0"
    stack.install_framework("1.0", [])


def a_wheel_is_uninstalled(stack):
    info, library = stack.victims_wheel()
    shutil.rmtree(info)
    library.unlink()


def a_wheels_library_is_cut_short(stack):
    os.truncate(stack.victims_wheel()[1], 100)


def the_extension_is_cut_short(stack):
    os.truncate(stack.victim.core, 100)


def the_framework_is_uninstalled(stack):
    stack.victim.framework = "engine"
    for folder in stack.site.glob("engine*"):
        shutil.rmtree(folder)


BUILD_FAULTS = (
    nothing_reaches_the_wheels,
    the_helper_lacks_a_function,
    a_system_library_is_absent,
    built_for_another_framework,
    the_framework_is_downgraded,
    the_framework_is_uninstalled,
)
INSTALL_FAULTS = (a_wheel_is_uninstalled, a_wheels_library_is_cut_short, the_extension_is_cut_short)
FAULTS = BUILD_FAULTS + INSTALL_FAULTS
# These show in the victim's wheel alone.
WHEEL_FAULTS = (nothing_reaches_the_wheels, the_helper_lacks_a_function, the_extension_is_cut_short)
