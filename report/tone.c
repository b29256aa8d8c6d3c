#include "report/tone.h"

const char *const tone_names[] = {"plain", "worse", "doubt", "better", "machine"};
const Tint tone_tints[] = {TINT_NONE, TINT_RED, TINT_YELLOW, TINT_GREEN, TINT_YELLOW};

const Tone run_verdict_tones[] = {
    [RUN_IDENTICAL] = TONE_PLAIN,  [RUN_PASS] = TONE_BETTER,   [RUN_INCONCLUSIVE] = TONE_DOUBT,
    [RUN_REGRESSION] = TONE_WORSE, [RUN_INVALID] = TONE_WORSE, [RUN_ERROR] = TONE_WORSE,
};

const Tone severity_tones[] = {[SEVERITY_WARNING] = TONE_DOUBT,
                               [SEVERITY_INVALID] = TONE_WORSE,
                               [SEVERITY_ERROR] = TONE_WORSE};

Tone metric_tone(const Metric *metric)
{
    static const Tone tones[] = {
        [VERDICT_INCONCLUSIVE] = TONE_DOUBT, [VERDICT_REGRESSION] = TONE_WORSE,
        [VERDICT_IMPROVEMENT] = TONE_BETTER, [VERDICT_ACCEPTED] = TONE_DOUBT,
        [VERDICT_REMOVED] = TONE_WORSE,
    };
    return metric->gated ? tones[metric->verdict] : TONE_PLAIN;
}
