/* A series as a page, and as a line of the overview. */
#pragma once

#include "gate/history/change_points.h"
#include "report/html/markup.h"

typedef struct {
    const Series *series;
    const GArray *changes; /* of Change */
    const Masthead *masthead;
} History;

/* `commits` names the script that holds the series' commits. */
char *html_trend(const History *history, const char *commits);

const char *html_change_tone(const Change *change, const Series *series);

/* "step +5.2%" */
char *html_change_label(const Change *change, const Series *series);

typedef struct Overview Overview;

Overview *overview_new(void);
void overview_free(Overview *overview);
void overview_add(Overview *overview, const History *history, const char *page);
char *overview_page(Overview *overview, const Masthead *masthead);
