/* What was read from one file, as `noisegate parse` shows it. */
#pragma once

#include "gate/verdict/rules.h"

typedef struct {
    const char *benchmark; /* NULL if the file was read without a config */
    Readings *readings;
    GPtrArray *remarks; /* sentences, which it owns */
    double total;       /* what a phase's share is of */
} Readout;

/* Gives the readings the roles and directions that a gate would, and remarks on what it would
 * refuse. */
void readout_apply_rules(Readout *readout, const GateRules *rules);

char *readout_text(const Readout *readout, bool colour);
cJSON *readout_json(const Readout *readout);
