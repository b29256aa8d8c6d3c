#include "gate/verdict/account.h"

#define OFFERED 0.9

Account account_open(guint rows, guint arms)
{
    return (Account){FALSE_ALARM_BUDGET / rows / (arms - 1)};
}

double account_offer(const Account *account)
{
    return OFFERED * account->left;
}
