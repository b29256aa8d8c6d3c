/* The front page: a line for each series, those that are worse first. */
#pragma once

#include "gate/history/history.h"
#include "report/html/site.h"

typedef GPtrArray Overview;

Overview *overview_new(void);
void overview_add(Overview *overview, Site *site, const History *history);
char *overview_page(Overview *overview, const Masthead *masthead);
