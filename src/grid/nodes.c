/* SPDX-License-Identifier: BSD-3-Clause */
#include "grid/nodes.h"

#include "base/error.h"
#include "base/hash.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static uint64_t identity_of_host(void)
{
    char text[2 * HOST_NAME_MAX] = "";
    gethostname(text, HOST_NAME_MAX);
    FILE *boot = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (boot) {
        text[HOST_NAME_MAX + fread(text + HOST_NAME_MAX, 1, HOST_NAME_MAX - 1, boot)] = '\0';
        fclose(boot);
    }
    return hpl_hash(HPL_EMPTY_HASH, text, sizeof text);
}

/* A colour has 31 bits, too few to tell ten thousand hosts apart. */
MPI_Comm hpl_split_by_hash(MPI_Comm comm, uint64_t hash)
{
    MPI_Comm by_low_bits, part;
    MPI_Comm_split(comm, (int)(hash & INT_MAX), 0, &by_low_bits);
    MPI_Comm_split(by_low_bits, (int)(hash >> 33), 0, &part);
    MPI_Comm_free(&by_low_bits);
    return part;
}

/* MPI's groups that share memory can be smaller than a node: MPICH's launcher makes one of each
 * mention of a host in its list. They would all take the first GPU and every core, so groups are
 * joined where they have the same host name and the same running kernel. */
MPI_Comm hpl_split_by_node(MPI_Comm comm)
{
    MPI_Comm sharers;
    uint64_t host = identity_of_host();
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &sharers);
    MPI_Bcast(&host, 1, MPI_UINT64_T, 0, sharers); /* they stay together, whatever their names */
    MPI_Comm_free(&sharers);
    return hpl_split_by_hash(comm, host);
}

/* Turns node_of from each rank's first neighbour into its node's number, and lists the members. */
static void number_nodes(hpl_nodes *nodes)
{
    for (int rank = 0; rank < nodes->size; rank++) {
        const int leader = nodes->node_of[rank];
        nodes->node_of[rank] = leader == rank ? nodes->count++ : nodes->node_of[leader];
        nodes->first[nodes->node_of[rank]]++;
    }
    for (int node = 1; node <= nodes->count; node++)
        nodes->first[node] += nodes->first[node - 1];
    for (int rank = nodes->size - 1; rank >= 0; rank--)
        nodes->members[--nodes->first[nodes->node_of[rank]]] = rank;
}

hpl_nodes hpl_nodes_create(MPI_Comm comm, MPI_Comm local)
{
    hpl_nodes nodes = {.local = local};
    MPI_Comm_size(comm, &nodes.size);
    MPI_Comm_rank(comm, &nodes.rank);
    nodes.node_of = calloc(3 * (size_t)nodes.size + 1, sizeof(int));
    if (!nodes.node_of)
        hpl_fatal("no memory for the list of nodes");
    nodes.members = nodes.node_of + nodes.size;
    nodes.first = nodes.members + nodes.size;

    int leader = nodes.rank;
    MPI_Bcast(&leader, 1, MPI_INT, 0, local);
    MPI_Allgather(&leader, 1, MPI_INT, nodes.node_of, 1, MPI_INT, comm);
    number_nodes(&nodes);
    return nodes;
}

void hpl_nodes_destroy(hpl_nodes *nodes)
{
    MPI_Comm_free(&nodes->local);
    free(nodes->node_of);
}
