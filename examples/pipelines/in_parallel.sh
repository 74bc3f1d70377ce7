#!/bin/sh
# in_parallel.sh FILE [BLOCK]: GNU parallel gives each job a block of rows under the header.
# Add --sshloginfile to use other machines. A quoted cell must not hold a line break.
parallel --pipe --header : --keep-order --block "${2:-50M}" --quote \
    adcli grad "model = top*(1-exp(-rate*t))" --at top=100,rate=0.2 --points - <"$1" |
    awk 'NR == 1 { header = $0; print } $0 != header'
