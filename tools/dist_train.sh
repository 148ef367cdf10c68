#!/usr/bin/env bash
# Usage: tools/dist_train.sh CONFIG PROCESSES [any flag of train]
# On several machines, set NNODES, NODE_RANK and MASTER_ADDR.
set -eu
exec "${PYTHON:-python}" -m torch.distributed.run --nproc-per-node "${2:?Usage: $0 CONFIG PROCESSES [flags]}" \
    --nnodes "${NNODES:-1}" --node-rank "${NODE_RANK:-0}" \
    --master-addr "${MASTER_ADDR:-127.0.0.1}" --master-port "${PORT:-29500}" \
    "$(dirname "$0")/train.py" "$1" --launcher pytorch "${@:3}"
