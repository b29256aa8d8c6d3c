#include "gate/verdict/false_alarms.h"

double false_alarm_share(guint rows, guint arms)
{
    return FALSE_ALARM_BUDGET / rows / (arms - 1);
}
