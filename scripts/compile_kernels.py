"""Usage: compile_kernels.py RECORDS ROCM_PREFIX

Checks that the tests have launched every kernel, and compiles each program that they have built
for GPUs that are not at hand. tests/stand_ins/kernel_recorder.cpp writes the records.
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

KERNELS = Path(__file__).parents[1] / "node/src/opencl/kernels"
AMD_GPUS = ["gfx942", "gfx1151"]  # MI300A, Strix Halo.
INTEL_GPU = "tgllp"  # Tiger Lake, which has no fp64.
INTEL_GPU_WITH_FP64 = "kbl"  # Kaby Lake.


def never_launched(records: Path) -> set[str]:
    declaration = re.compile(r"^(?:GROUP_KERNEL|kernel void) (\w+)\(", re.MULTILINE)
    names = {name for file in KERNELS.iterdir() for name in declaration.findall(file.read_text())}
    return names - {record.stem for record in records.glob("*.launched")}


def commands_for(program: Path, rocm: Path) -> dict[str, list[str]]:
    text = program.read_text()
    options = text.partition("\n")[0].removeprefix("// ")
    libraries = next(rocm.rglob("ocml.bc")).parent
    # ROCm's driver has OpenCL 2.0.
    clang = [f"{rocm}/bin/clang", "--no-default-config", "--target=amdgcn-amd-amdhsa", "-O3",
             f"--rocm-device-lib-path={libraries}", *options.replace("CL3.0", "CL2.0").split()]
    commands = {gpu: [*clang, f"-mcpu={gpu}", str(program)] for gpu in AMD_GPUS}
    intel = INTEL_GPU_WITH_FP64 if "cl_khr_fp64" in text else INTEL_GPU
    commands[intel] = ["ocloc", "-device", intel, "-options", options, "-file", str(program)]
    return commands


def failures_of(program: Path, rocm: Path) -> list[str]:
    failures = []
    for gpu, command in commands_for(program, rocm).items():
        with tempfile.TemporaryDirectory() as scratch:
            done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            failures.append(f"{program} does not compile for {gpu}:\n{done.stdout}{done.stderr}")
    return failures


def main() -> int:
    records, rocm = (Path(word).resolve() for word in sys.argv[1:])
    programs = sorted(records.glob("*.cl"))
    failures = [f"no test launches the kernel {name}" for name in sorted(never_launched(records))]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for some in pool.map(lambda program: failures_of(program, rocm), programs):
            failures += some
    print(*failures, f"{len(programs)} programs, {len(failures)} failures", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
