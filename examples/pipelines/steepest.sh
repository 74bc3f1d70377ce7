#!/bin/sh
# Which sample says most about the rate? jq picks the row with the largest derivative.
adcli grad "model = top*(1-exp(-rate*t))" --at top=100,rate=0.2 --wrt rate \
    --points "$(dirname "$0")/uptake.csv" --format jsonl |
    jq -r -s 'max_by(."dmodel/drate") | .sample'
