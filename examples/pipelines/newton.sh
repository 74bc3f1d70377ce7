#!/bin/sh
# Newton's method for the square root of 2. awk takes each step: x - y / (dy/dx).
x=1
for _ in 1 2 3 4; do
    x=$(echo "$x" | adcli grad "x^2 - 2" --points - | awk '{ printf "%.10f", $1 - $2 / $3 }')
    echo "$x"
done
