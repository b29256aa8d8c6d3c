#include "gate/model/hardware.h"

#include "util/list.h"

static const Field gpu_fields[] = {
    FIELD(Gpu, model, FIELD_TEXT, .required = true),
    FIELD(Gpu, uuid, FIELD_TEXT),
    FIELD(Gpu, driver, FIELD_TEXT),
    FIELD(Gpu, cuda, FIELD_TEXT),
    FIELD(Gpu, architecture, FIELD_INTEGER),
    FIELD(Gpu, memory, FIELD_INTEGER),
    FIELD(Gpu, power_limit, FIELD_NUMBER),
    FIELD(Gpu, ecc, FIELD_TEXT),
    FIELD(Gpu, mig, FIELD_TEXT),
    FIELD(Gpu, lowest_clock, FIELD_NUMBER),
    FIELD(Gpu, highest_clock, FIELD_NUMBER),
    FIELD(Gpu, highest_temperature, FIELD_NUMBER),
    FIELD(Gpu, throttling, FIELD_TEXTS),
    {0},
};
const RecordType gpu_type = {sizeof(Gpu), gpu_fields};

static const Field hardware_fields[] = {
    FIELD(Hardware, cpu, FIELD_TEXT),
    FIELD(Hardware, architecture, FIELD_TEXT),
    FIELD(Hardware, cores, FIELD_INTEGER),
    FIELD(Hardware, usable_cpus, FIELD_INTEGER),
    FIELD(Hardware, memory, FIELD_INTEGER),
    FIELD(Hardware, governor, FIELD_TEXT),
    FIELD(Hardware, kernel, FIELD_TEXT),
    FIELD(Hardware, compiler, FIELD_TEXT),
    FIELD(Hardware, virtualisation, FIELD_TEXT),
    FIELD(Hardware, load, FIELD_NUMBER),
    FIELD(Hardware, highest_load, FIELD_NUMBER),
    FIELD(Hardware, threads, FIELD_FACTS),
    FIELD(Hardware, gpus, FIELD_RECORDS, .record = &gpu_type),
    {0},
};
const RecordType hardware_type = {sizeof(Hardware), hardware_fields};

char *hardware_class(const Hardware *hardware)
{
    g_auto(GStrv) models = NULL;
    strv_add(&models, hardware->cpu ? hardware->cpu : "unknown CPU");
    FOR_EACH (const Gpu, gpu, hardware->gpus)
        strv_add_once(&models, gpu->model);
    return g_strjoinv(" + ", models);
}
