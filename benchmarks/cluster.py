"""Two Dask workers on loopback against two threads, on over 20 s of work."""

from distributed import Client, LocalCluster

import sspp_mesa as sspp
from benchmarks.timing import best_seconds

WORK = {
    "one trial of 20,000 agents": sspp.preset("reference", generations=55, sampling="uniform"),
    "12 trials of 2,000 agents": sspp.preset(
        "reference", population=2000, generations=45, trials=12, sampling="uniform"
    ),
}


def main() -> None:
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        client = Client(cluster)
        sspp.evolve(sspp.preset("reference", generations=2, sampling="uniform"), scheduler=client)  # loads the kernels
        for name, experiment in WORK.items():
            threads, dask = best_seconds(
                lambda e=experiment: sspp.evolve(e, workers=2),
                lambda e=experiment: sspp.evolve(e, scheduler=client),
                repeats=1,
            )
            print(f"{name}: two threads {threads:.1f} s; Dask takes {dask / threads:.2f}× as long")
        client.close()


if __name__ == "__main__":
    main()
