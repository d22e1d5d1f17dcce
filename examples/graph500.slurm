#!/usr/bin/env bash
# Tunes Skerry for the nodes that Slurm grants, and then runs Graph500 on them:
#
#     sbatch --nodes 16 --ntasks-per-node 4 --cpus-per-task 16 graph500.slurm 32
#
#SBATCH --job-name graph500
#SBATCH --exclusive
#SBATCH --time 1:00:00
set -euo pipefail

scale=${1:?give the scale of the graph}
profile=skerry-profile-$SLURM_JOB_ID.json
export OMP_PLACES=cores OMP_PROC_BIND=close

# Newer versions of srun do not inherit the processors for each task.
launch() { srun --cpus-per-task "${SLURM_CPUS_PER_TASK:-1}" skerry "$@"; }

launch tune --output "$profile"
launch graph500 --scale "$scale" --kernels bfs,sssp --profile "$profile"
