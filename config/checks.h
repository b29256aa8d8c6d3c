/* What has to hold between the keys of a section. Each is some Section's `finish`. */
#pragma once

#include "util/error.h"

bool check_phase(void *settings, GError **error);
bool check_metric(void *settings, GError **error);
bool check_axis(void *settings, GError **error);
bool check_benchmark(void *settings, GError **error);
bool check_config(void *settings, GError **error);
