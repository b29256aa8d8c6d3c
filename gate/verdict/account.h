/* The chance of failing with no real change, and who spends it.
 *
 * A run has 1%, and each comparison in each row gets an account with an equal share. Every look of
 * every trial is paid from that account, so measuring again never adds to the 1%. */
#pragma once

#include <glib.h>

#define FALSE_ALARM_BUDGET 0.01

typedef struct {
    double left;
} Account;

/* `rows` counts those of all shards, so that the budget holds for a fleet as a whole. Every one of
 * a row's `arms` but the first is compared with that. */
Account account_open(guint rows, guint arms);

/* The most that a trial which begins now may spend. Some is always left for another. */
double account_offer(const Account *account);
