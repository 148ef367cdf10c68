#!/usr/bin/env bash
# Usage: tools/dist_test.sh CONFIG MODEL PROCESSES [any flag of test]
# On several machines, set NNODES, NODE_RANK and MASTER_ADDR.
set -eu
exec "${PYTHON:-python}" -m torch.distributed.run --nproc-per-node "${3:?Usage: $0 CONFIG MODEL PROCESSES [flags]}" \
    --nnodes "${NNODES:-1}" --node-rank "${NODE_RANK:-0}" \
    --master-addr "${MASTER_ADDR:-127.0.0.1}" --master-port "${PORT:-29500}" \
    "$(dirname "$0")/test.py" "$1" "$2" --launcher pytorch "${@:4}"
