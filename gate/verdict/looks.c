#include "gate/verdict/looks.h"

#include "gate/verdict/statistics.h"

#include <math.h>

/* The early looks get the most, since few pairs can show little at a strict level. */
static const struct {
    guint pairs;
    double share;
} usual[] = {{USUAL_PAIRS, 0.12}, {14, 0.24},  {20, 0.14},   {30, 0.12},        {44, 0.09},
             {66, 0.07},          {100, 0.06}, {150, 0.05},  {220, 0.04},       {330, 0.02},
             {500, 0.02},         {750, 0.01}, {1200, 0.01}, {MOST_PAIRS, 0.01}};

/* The chance of passing a real slowdown, over all looks. */
#define MISS_BUDGET 0.01

#define FOR_EACH_USUAL(i) for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)

guint looks_fewest(const Looks *looks)
{
    return looks->scarce ? unanimity_fewest_pairs(looks->alpha) : USUAL_PAIRS;
}

guint looks_next(const Looks *looks, guint pairs)
{
    if (looks->scarce && pairs < looks_fewest(looks))
        return MAX(pairs + 1, STUDENT_FEWEST);
    FOR_EACH_USUAL (i) {
        if (usual[i].pairs > pairs)
            return usual[i].pairs;
    }
    return MOST_PAIRS;
}

/* What the plan has spent by the time that there are this many pairs. With scarce pairs, most goes
 * on the first count that can fail, and the usual looks after that share the rest. */
static double spent_by(const Looks *looks, guint pairs)
{
    guint fewest = looks->scarce ? looks_fewest(looks) : 0;
    double first = looks->scarce ? fmin(ldexp(1, -(int)fewest), looks->alpha) : 0, share = 0;
    FOR_EACH_USUAL (i)
        share += usual[i].pairs <= pairs && pairs > fewest ? usual[i].share : 0;
    return pairs < fewest ? 0 : first + share * (looks->alpha - first);
}

/* The last look has all that is left, and waits until a unanimous regression could win with that,
 * even beside a gain, and so could each test for a limit. */
static bool is_last(const Looks *looks, guint before, guint pairs, Room room)
{
    double left = spent_by(looks, MOST_PAIRS) - spent_by(looks, before);
    return pairs >= MOST_PAIRS || looks->count + 1 == MOST_LOOKS ||
           pairs >= MAX(room.overtime, unanimity_fewest_pairs(left / (2 + looks->sharers)));
}

Look *looks_take(Looks *looks, guint pairs, Room room)
{
    if (looks->count == 0)
        looks->scarce = room.costly || (pairs < USUAL_PAIRS && room.budget < USUAL_PAIRS);
    guint before = looks->count ? looks->taken[looks->count - 1].pairs : 0;
    bool late =
        looks->count && (pairs >= room.overtime || (pairs >= room.budget && !looks->overdue));
    if (pairs < looks_next(looks, before) && !late)
        return NULL;

    bool last = is_last(looks, before, pairs, room);
    double alpha = spent_by(looks, last ? MOST_PAIRS : pairs) - spent_by(looks, before);
    looks->overdue = pairs >= room.budget;
    double miss = 2 * MISS_BUDGET / ((looks->count + 2) * (looks->count + 3));
    looks->taken[looks->count] = (Look){pairs, alpha, miss, last};
    return &looks->taken[looks->count++];
}
