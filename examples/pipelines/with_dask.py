"""A Jacobian for each row of a Dask data frame. Give `Client` an address to use a real cluster."""

from pathlib import Path

import dask.dataframe as dd
from dask.distributed import Client

import adcli


def with_derivatives(partition, evaluate):
    return partition.assign(**evaluate(partition))


if __name__ == "__main__":
    formula = adcli.Formula("model = top*(1-exp(-rate*t))")
    evaluate = formula.vectorized({"top": 100, "rate": 0.2}, wrt="rate")
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None):
        table = dd.read_csv(Path(__file__).with_name("uptake.csv")).repartition(npartitions=2)
        result = table.map_partitions(with_derivatives, evaluate)
        print(f"{result['dmodel/drate'].sum().compute():.6f}")
