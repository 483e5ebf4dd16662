/* SPDX-License-Identifier: BSD-3-Clause */
#include "job/fallback.h"

#include "machine/sysfile.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* The class is the start of one. */
static bool has_card(const char *root, const char *vendor_id, const char *class_id)
{
    char pattern[PATH_MAX];
    glob_t devices = {0};
    bool found = false;
    snprintf(pattern, sizeof pattern, "%s/sys/bus/pci/devices/*", root);
    glob(pattern, 0, NULL, &devices);
    for (size_t i = 0; i < devices.gl_pathc && !found; i++) {
        const hpl_sysfile vendor = hpl_sysfile_read("%s/vendor", devices.gl_pathv[i]);
        const hpl_sysfile class = hpl_sysfile_read("%s/class", devices.gl_pathv[i]);
        found = strncmp(vendor.text, vendor_id, strlen(vendor_id)) == 0 &&
                strncmp(class.text, class_id, strlen(class_id)) == 0;
    }
    globfree(&devices);
    return found;
}

/* AMD's, and those of Intel's that are made for computing. */
static bool has_opencl_card(const char *root)
{
    return has_card(root, "0x1002", "0x03") || has_card(root, "0x1002", "0x12") ||
           has_card(root, "0x8086", "0x0380");
}

hpl_fallback hpl_explain_fallback(const char *reason, const char *root)
{
    static const struct {
        const char *words, *remedy;
        enum { SHOWS_CARD, MISTAKE, USUAL_WITHOUT_CARD } kind;
    } cases[] = {
        {"exclusive-process",
         "start one rank for each GPU, and end other processes on it; or run MPS", SHOWS_CARD},
        {"Prohibited", "as root: nvidia-smi -c DEFAULT", SHOWS_CARD},
        {"ranks share the card", "start one rank for each GPU, as run_linpack does", SHOWS_CARD},
        {"CLBlast not found", "install CLBlast, and put its folder in LD_LIBRARY_PATH", SHOWS_CARD},
        {"no FP64", "use a card with double precision, or --device cpu", SHOWS_CARD},
        {"no OpenCL 1.2", "install the card's current OpenCL runtime", SHOWS_CARD},
        {"no OpenCL GPU matches", "name a GPU; only --device opencl takes other devices",
         SHOWS_CARD},
        {"OpenCL library", "install the card's OpenCL runtime and an ICD loader", SHOWS_CARD},
        {"OpenCL platform", "install the card's OpenCL runtime, and see that clinfo lists it",
         SHOWS_CARD},
        {"on opencl:", "see whether clinfo works, and whether other processes hold the card",
         SHOWS_CARD},
        {"stub", "take the toolkit's stubs folder out of LD_LIBRARY_PATH", MISTAKE},
        {"too old", "update the driver, or build with an older toolkit (--with-cuda=DIR)",
         SHOWS_CARD},
        {"no NVIDIA driver", "install the driver; in a container, pass the GPUs in (--gpus all)",
         USUAL_WITHOUT_CARD},
        {"CUDA_VISIBLE_DEVICES", "unset that variable, or ask the scheduler for GPUs", MISTAKE},
        {"no CUDA device", "see whether nvidia-smi lists the card and /dev/nvidia* is readable",
         USUAL_WITHOUT_CARD},
        {"cuBLAS", "install this toolkit's cuBLAS, and put its folder in LD_LIBRARY_PATH",
         SHOWS_CARD},
        {"no kernel", "build for this card: configure --with-cuda-arch", SHOWS_CARD},
        {"in this build", "install the CUDA toolkit, and configure --with-cuda=DIR",
         USUAL_WITHOUT_CARD},
        {"", "see in nvidia-smi whether the card is healthy and free of other processes",
         SHOWS_CARD},
    };
    int i = 0;
    while (!strstr(reason, cases[i].words))
        i++;
    hpl_fallback fallback = {HPL_NO_CARD, cases[i].kind == MISTAKE, cases[i].remedy};
    if (cases[i].kind == SHOWS_CARD || has_card(root, "0x10de", "0x03"))
        fallback.card = HPL_CARD_AT_FAULT;
    else if (has_opencl_card(root))
        fallback.card = HPL_OTHER_CARD;
    return fallback;
}
