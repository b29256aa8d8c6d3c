#pragma once

/* How many more bytes programs can take without swapping, or passing our control group's limit. */
double memory_available(void);
