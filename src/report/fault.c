/* SPDX-License-Identifier: BSD-3-Clause */
#include "report/fault.h"

#include "report/record.h"

#include <fcntl.h>
#include <unistd.h>

static json_t *record_of(const hpl_fault_file *file, hpl_fault fault)
{
    json_t *object = json_object();
    hpl_json_put(&object, "schema", json_integer(HPL_SCHEMA));
    hpl_json_put(&object, "kind", json_string("fault"));
    if (*file->label)
        hpl_json_put(&object, "label", hpl_json_text(file->label));
    hpl_json_put(&object, "run", hpl_json_text(file->run));
    hpl_json_put(&object, "cause", json_string(fault.stalled ? "stall" : "error"));
    hpl_json_put(&object, "rank", json_integer(fault.rank));
    hpl_json_put(&object, "host", hpl_json_text(fault.host));
    if (fault.card)
        hpl_json_put(&object, "card", hpl_json_text(fault.card));
    hpl_json_put(&object, "reason", hpl_json_text(fault.reason));
    hpl_json_put(&object, "time", hpl_json_time(time(NULL)));
    return object;
}

void hpl_fault_write(const hpl_fault_file *file, FILE *json, hpl_fault fault)
{
    if (json) {
        hpl_json_write_line(json, record_of(file, fault));
        return;
    }
    const int descriptor = open(file->path, O_WRONLY | O_APPEND | O_CLOEXEC);
    FILE *out = descriptor < 0 ? NULL : fdopen(descriptor, "a");
    if (out) {
        hpl_json_write_line(out, record_of(file, fault));
        fclose(out);
    } else if (descriptor >= 0) {
        close(descriptor);
    }
}
