"""The communities of a network in a CSV file, and the most central member of each.

    mpirun -np 4 python examples/central_members.py examples/letters.csv

Without mpirun it runs in one process.
"""

import sys

import pandas
from mpi4py import MPI

import skerry

comm = MPI.COMM_WORLD

# Each rank takes a share of the rows. With many files of Parquet, each would read its own.
rows = pandas.read_csv(sys.argv[1], skiprows=lambda row: row > 0 and row % comm.size != comm.rank)
source, target, weight = rows.columns[:3]
graph = skerry.Graph.from_frame(rows, source, target, weight, comm=comm)

main = skerry.subgraph(graph, largest_component=True)
communities = skerry.communities(main)
ranks = skerry.pagerank(main)

# So far, each rank has only its own vertices.
members = communities.gather(root=0).to_frame().join(ranks.gather(root=0).to_pandas())
if comm.rank == 0:
    print(f"modularity {communities.report['modularity']:.3f}")
    print(members.groupby("community")["rank"].agg(members="size", central="idxmax"))
