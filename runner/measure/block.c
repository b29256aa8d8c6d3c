#include "runner/measure/block.h"

#include "util/list.h"

/* A round begins after this many advances in which nobody new has asked for a turn. */
#define PATIENCE 2

guint *shuffled(guint count, GRand *coin)
{
    guint *order = g_new(guint, count);
    for (guint i = 0; i < count; i++) {
        guint at = g_rand_int_range(coin, 0, (gint32)i + 1);
        order[i] = at < i ? order[at] : i;
        order[at] = i;
    }
    return order;
}

const Instance *block_failure(const Block *block, guint but)
{
    FOR_EACH (const Instance, instance, block->instances) {
        if (instance->failure && instance->arm != but)
            return instance;
    }
    return NULL;
}

static bool has_failed(const Block *block)
{
    return block_failure(block, block->favoured);
}

/* Its arms in the order of the coin. */
static guint *draw_arms(const Block *block)
{
    guint *arms = shuffled(block->arms->len, block->coin);
    for (guint i = 0; i < block->arms->len; i++) {
        arms[i] = g_array_index(block->arms, guint, arms[i]);
        if (arms[i] == block->favoured) {
            arms[i] = arms[0];
            arms[0] = block->favoured;
        }
    }
    return arms;
}

/* Of one arm or, for NO_ARM, of all. */
static guint count_in(const Block *block, Activity activity, guint arm)
{
    guint count = 0;
    FOR_EACH (const Instance, instance, block->instances)
        count += instance->activity == activity && (arm == NO_ARM || instance->arm == arm);
    return count;
}

/* The GPU's driver serves those first that come first, as processes start and as they end. So the
 * coin says who goes first within each pair, or one arm would be ahead in all of them. */
static bool may_advance(const Block *block, guint index)
{
    const Instance *before = index % block->arms->len ? block->instances->pdata[index - 1] : NULL;
    return !before || before->activity != ACTIVITY_FREE || before->under_way;
}

/* A favoured arm loads first, so that the others are the ones to find no memory left. */
static bool must_give_way(const Block *block, guint arm)
{
    return block->favoured != NO_ARM && arm != block->favoured && block->plan->driver->turn &&
           !block->begun && count_in(block, ACTIVITY_FREE, block->favoured);
}

static bool advance_all(Block *block, GError **error)
{
    g_autofree guint *arms = draw_arms(block);
    for (guint i = 0; i < block->arms->len && !has_failed(block); i++) {
        g_autoptr(GPtrArray) group = g_ptr_array_new();
        for (guint at = 0; at < block->instances->len && !must_give_way(block, arms[i]); at++) {
            Instance *instance = block->instances->pdata[at];
            if (instance->arm == arms[i] && instance->activity == ACTIVITY_FREE &&
                may_advance(block, at))
                g_ptr_array_add(group, instance);
        }
        if (group->len && !block->plan->driver->advance(group, error))
            return false;
        FOR_EACH (Instance, instance, group)
            instance->under_way = true;
    }
    return true;
}

/* Of one arm or, for NO_ARM, of all. */
static bool give_turns(Block *block, guint pair, guint arm, GError **error)
{
    for (guint i = 0; i < block->arms->len && !has_failed(block); i++) {
        Instance *instance = block->instances->pdata[pair * block->arms->len + i];
        if (instance->activity != ACTIVITY_WAITING || (arm != NO_ARM && instance->arm != arm))
            continue;
        instance->under_way = false;
        if (!block->plan->driver->turn(instance, error))
            return false;
    }
    return true;
}

/* The first round goes in the order of the start, which is what the samples record. */
static bool give_round(Block *block, GError **error)
{
    bool first = !block->begun;
    block->begun = true;
    g_autofree guint *pairs = shuffled(block->pairs, block->coin);
    for (guint pair = 0; pair < block->pairs; pair++) {
        g_autofree guint *arms = first ? NULL : draw_arms(block);
        for (guint i = 0; i < (first ? 1 : block->arms->len); i++) {
            if (!give_turns(block, pairs[pair], first ? NO_ARM : arms[i], error))
                return false;
        }
    }
    return true;
}

static void end_repeats(const GPtrArray *blocks)
{
    FOR_EACH (const Block, block, blocks) {
        if (!block->plan->repeats || !count_in(block, ACTIVITY_WAITING, NO_ARM) ||
            block->again(block))
            continue;
        FOR_EACH (Instance, instance, block->instances)
            instance->activity = ACTIVITY_OVER;
    }
}

/* The first round waits until all have asked for a turn. Later ones wait only briefly for an
 * instance that is free, since it may be ending and never ask again. */
static bool play(Block *block, const GPtrArray *blocks, GError **error)
{
    guint idle = 0;
    while (count_in(block, ACTIVITY_OVER, NO_ARM) < block->instances->len && !has_failed(block)) {
        guint before = count_in(block, ACTIVITY_WAITING, NO_ARM);
        if (count_in(block, ACTIVITY_FREE, NO_ARM) && !advance_all(block, error))
            return false;
        guint waiting = count_in(block, ACTIVITY_WAITING, NO_ARM);
        idle = waiting > before ? 0 : idle + 1;
        bool due = !count_in(block, ACTIVITY_FREE, NO_ARM) || (block->begun && idle >= PATIENCE);
        if (!waiting || !due)
            continue;
        if (!give_round(block, error))
            return false;
        end_repeats(blocks);
    }
    return true;
}

/* Rows may share what a pair's instances work with, so one coin serves that pair of each. */
static bool open_all(Block *company, GPtrArray *blocks, GError **error)
{
    for (guint pair = 0; company->instances->len < company->pairs * company->arms->len; pair++) {
        g_autofree guint *arms = draw_arms(company);
        FOR_EACH (Block, block, blocks) {
            for (guint i = 0; pair < block->pairs && i < block->arms->len; i++) {
                Instance *instance = block->plan->driver->open(block, arms[i], error);
                if (!instance)
                    return false;
                g_ptr_array_add(block->instances, instance);
                g_ptr_array_add(company->instances, instance);
            }
        }
    }
    return true;
}

bool blocks_run(GPtrArray *blocks, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    Block company = *(Block *)blocks->pdata[0];
    company.instances = all;
    company.pairs = 0;
    FOR_EACH (Block, block, blocks) {
        block->instances = g_ptr_array_new_with_free_func(block->plan->driver->free);
        block->company = &company;
        company.pairs += block->pairs;
    }
    bool played = open_all(&company, blocks, error) && play(&company, blocks, error);
    company.plan->driver->close(all);
    FOR_EACH (Block, block, blocks)
        block->company = NULL;
    return played;
}

void block_free(void *data)
{
    Block *block = data;
    g_clear_pointer(&block->instances, g_ptr_array_unref);
    g_array_unref(block->arms);
    g_free(block);
}
