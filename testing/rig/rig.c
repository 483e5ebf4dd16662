/* SPDX-License-Identifier: BSD-3-Clause */
/* Linked into xhpl, it invents what one test machine lacks. Each rank reads its own variables:
 *
 *   RIG_NODE     the number of its node, whose name is then node0, node1 and so on
 *   RIG_SLOWDOWN how many times faster its clock runs, so that all of its work seems slower
 *   RIG_SPOIL    if set, its part of x is wrong */
#include "lu/state.h"

#include <stdio.h>
#include <stdlib.h>

static double number(const char *variable, double otherwise)
{
    const char *text = getenv(variable);
    return text ? strtod(text, NULL) : otherwise;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int __wrap_MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *part);
int __wrap_gethostname(char *name, size_t size);
double __real_hpl_now(void), __wrap_hpl_now(void);
void __real_hpl_lu_back_solve(hpl_lu *lu), __wrap_hpl_lu_back_solve(hpl_lu *lu);

int __wrap_MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *part)
{
    (void)type;
    (void)info;
    return MPI_Comm_split(comm, (int)number("RIG_NODE", 0), key, part);
}

int __wrap_gethostname(char *name, size_t size)
{
    snprintf(name, size, "node%d", (int)number("RIG_NODE", 0));
    return 0;
}

double __wrap_hpl_now(void)
{
    return __real_hpl_now() * number("RIG_SLOWDOWN", 1);
}

void __wrap_hpl_lu_back_solve(hpl_lu *lu)
{
    __real_hpl_lu_back_solve(lu);
    if (getenv("RIG_SPOIL"))
        *hpl_view_at(lu->x.host, 0, 0) += 1;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
