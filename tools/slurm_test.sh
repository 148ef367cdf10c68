#!/usr/bin/env bash
# Usage: [GPUS=8] [GPUS_PER_NODE=8] [SRUN_ARGS=...] tools/slurm_test.sh PARTITION JOB_NAME [CONFIG] MODEL [any flag of test]
set -eu
GPUS=${GPUS:-8}
GPUS_PER_NODE=${GPUS_PER_NODE:-$((GPUS < 8 ? GPUS : 8))}
export MASTER_PORT=${PORT:-29500}
exec srun --partition "${1:?Usage: $0 PARTITION JOB_NAME [CONFIG] MODEL [flags]}" --job-name "$2" --kill-on-bad-exit=1 \
    --ntasks "$GPUS" --ntasks-per-node "$GPUS_PER_NODE" --gres "gpu:$GPUS_PER_NODE" \
    --cpus-per-task "${CPUS_PER_TASK:-5}" ${SRUN_ARGS:-} \
    bash -c 'MASTER_ADDR=$(scontrol show hostnames "$SLURM_STEP_NODELIST" | head -n 1) exec "$@"' task \
    "${PYTHON:-python}" "$(dirname "$0")/test.py" "${@:3}" --launcher slurm
