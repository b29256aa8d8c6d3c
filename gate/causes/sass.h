/* SASS, the machine code of NVIDIA's GPUs, as nvdisasm lists it. */
#pragma once

#include "gate/causes/lines.h"
#include "gate/model/evidence.h"

/* One kernel's part of a listing of any number; NULL if the listing lacks it. */
char *sass_section(const char *listing, const char *symbol);

/* A section's instructions, a line each. What shifts whenever code is added is left out: addresses,
 * padding, and the numbers of registers and labels. */
char *sass_normalise(const char *section);

/* Counts such lines by class, as traits of one side. */
void sass_count(const char *instructions, Side side, GPtrArray *traits);

/* About `most` lines of a diff of such lines. They include the first few changes to each kind of
 * instruction that sass_count has a class for, wherever those are. */
char *sass_shorten_diff(const char *diff, guint most);

/* An array of Cost: an estimate of where head's section spends the time that base's, which may be
 * NULL, does not. It is empty without line information. `marks` are the opcodes that the cause
 * points to, each between spaces, or NULL. */
GArray *sass_costs(const char *base, const char *head, const char *marks);

/* The share of an SM's warps that fit into its registers, on an architecture such as 90 for sm_90.
 * `block` is the number of threads in a block, or 0 if that is not known. */
double sass_occupancy(guint architecture, guint registers, guint block);

/* Opcodes, for `marks`. */
#define SASS_LOADS " LDG LDGSTS "
#define SASS_STORES " STG "
#define SASS_SHARED " LDS STS LDSM STSM "
#define SASS_LOCAL " LDL STL "
#define SASS_FP64 " DADD DMUL DFMA DSETP DMNMX "
#define SASS_ATOMICS " ATOM ATOMG ATOMS RED REDG REDAS "
#define SASS_BARRIERS " BAR MEMBAR SYNCS "
#define SASS_BRANCHES " BRA BRX CALL "
