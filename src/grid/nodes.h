/* SPDX-License-Identifier: BSD-3-Clause */
/* Which ranks share a node. */
#pragma once

#include <mpi.h>
#include <stdint.h>

/* Collective. The ranks of `comm` that are on this one's node, in their order. The caller frees it.
 */
MPI_Comm hpl_split_by_node(MPI_Comm comm);
/* Likewise, those that give the same hash. */
MPI_Comm hpl_split_by_hash(MPI_Comm comm, uint64_t hash);

/* A communicator's ranks, grouped by node. Nodes are numbered in the order of their first ranks. */
typedef struct {
    int size, rank;
    int count;      /* of nodes */
    MPI_Comm local; /* this rank's node */
    /* Node i has ranks members[first[i]] to members[first[i + 1] - 1]. NULL if each has one. */
    int *node_of, *first, *members;
} hpl_nodes;

/* Collective over `comm`. Takes over `local`, the ranks of `comm` on this one's node. */
hpl_nodes hpl_nodes_create(MPI_Comm comm, MPI_Comm local);
void hpl_nodes_destroy(hpl_nodes *nodes);

/* Each rank on a node of its own. It needs no MPI, and is not destroyed. */
static inline hpl_nodes hpl_nodes_apart(int size, int rank)
{
    return (hpl_nodes){.size = size, .rank = rank, .count = size, .local = MPI_COMM_NULL};
}

static inline int hpl_nodes_of(const hpl_nodes *nodes, int rank)
{
    return nodes->node_of ? nodes->node_of[rank] : rank;
}

static inline int hpl_nodes_own(const hpl_nodes *nodes)
{
    return hpl_nodes_of(nodes, nodes->rank);
}

static inline int hpl_nodes_ranks_in(const hpl_nodes *nodes, int node)
{
    return nodes->node_of ? nodes->first[node + 1] - nodes->first[node] : 1;
}

/* A rank of that node: as `turn` counts up, each of them in turn. */
static inline int hpl_nodes_pick(const hpl_nodes *nodes, int node, int64_t turn)
{
    if (!nodes->node_of)
        return node;
    return nodes->members[nodes->first[node] + turn % hpl_nodes_ranks_in(nodes, node)];
}

/* How many other ranks this rank's node has, and the i-th of them. */
static inline int hpl_nodes_neighbours(const hpl_nodes *nodes)
{
    return hpl_nodes_ranks_in(nodes, hpl_nodes_own(nodes)) - 1;
}

static inline int hpl_nodes_neighbour(const hpl_nodes *nodes, int i)
{
    const int rank = hpl_nodes_pick(nodes, hpl_nodes_own(nodes), i);
    return rank < nodes->rank ? rank : hpl_nodes_pick(nodes, hpl_nodes_own(nodes), i + 1);
}
