/* SPDX-License-Identifier: BSD-3-Clause */
/* A stand-in for libnvidia-ml.so.1. Each reading finds 500 J more. MOCK_NVML_REASONS gives the
 * throttle reasons, and MOCK_NVML_OLD makes the card one without an energy counter. With
 * MOCK_NVML_ECC, each reading finds one more ECC error of that type. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SUCCESS = 0, UNINITIALIZED = 1, NOT_SUPPORTED = 3, NOT_FOUND = 6 };

typedef struct nvmlDevice_st {
    unsigned long long millijoules, ecc_errors;
    char bus_id[32];
} * nvmlDevice_t;

static int users;

int nvmlInit_v2(void)
{
    users++;
    return SUCCESS;
}

int nvmlShutdown(void)
{
    users--;
    return SUCCESS;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *pciBusId, nvmlDevice_t *device)
{
    static struct nvmlDevice_st card = {.millijoules = 1ULL << 40, .ecc_errors = 7};
    snprintf(card.bus_id, sizeof card.bus_id, "%s", pciBusId);
    *device = &card;
    if (users <= 0)
        return UNINITIALIZED;
    return strncmp(pciBusId, "0000:a", strlen("0000:a")) == 0 ? SUCCESS : NOT_FOUND;
}

int nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device, unsigned long long *energy)
{
    *energy = device->millijoules += 500000;
    return getenv("MOCK_NVML_OLD") ? NOT_SUPPORTED : SUCCESS;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device, unsigned long long *reasons)
{
    (void)device;
    const char *text = getenv("MOCK_NVML_REASONS");
    *reasons = text ? strtoull(text, NULL, 0) : 0;
    return SUCCESS;
}

int nvmlDeviceGetClockInfo(nvmlDevice_t device, int type, unsigned *mhz)
{
    (void)device;
    *mhz = 1410;
    return type == 1 ? SUCCESS : NOT_SUPPORTED;
}

int nvmlDeviceGetTemperature(nvmlDevice_t device, int sensor, unsigned *celsius)
{
    (void)device;
    *celsius = 67;
    return sensor == 0 ? SUCCESS : NOT_SUPPORTED;
}

int nvmlDeviceGetUUID(nvmlDevice_t device, char *uuid, unsigned length)
{
    snprintf(uuid, length, "GPU-%s", device->bus_id);
    return SUCCESS;
}

int nvmlDeviceGetSerial(nvmlDevice_t device, char *serial, unsigned length)
{
    snprintf(serial, length, "S%.2s", device->bus_id + strlen("0000:"));
    return getenv("MOCK_NVML_OLD") ? NOT_SUPPORTED : SUCCESS;
}

int nvmlDeviceGetTotalEccErrors(nvmlDevice_t device, int type, int counter,
                                unsigned long long *count)
{
    const char *rising = getenv("MOCK_NVML_ECC");
    *count = rising && strtol(rising, NULL, 10) == type ? ++device->ecc_errors : 3;
    return counter != 0 || getenv("MOCK_NVML_OLD") ? NOT_SUPPORTED : SUCCESS;
}
