/* Whether something is good news or bad. A terminal and a page colour it by the same rule. */
#pragma once

#include "gate/model/result.h"
#include "report/table.h"

typedef enum { TONE_PLAIN, TONE_WORSE, TONE_DOUBT, TONE_BETTER, TONE_MACHINE } Tone;

/* Each tone's class in a page, and its colour in a terminal. */
extern const char *const tone_names[];
extern const Tint tone_tints[];

extern const Tone run_verdict_tones[], severity_tones[];

Tone metric_tone(const Metric *metric);
