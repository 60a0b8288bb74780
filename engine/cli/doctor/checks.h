/* The checks that call no provider or channel. A new one is one function and one row in checks.c.
 */
#ifndef OCL_CLI_DOCTOR_CHECKS_H
#define OCL_CLI_DOCTOR_CHECKS_H

#include "engine/cli/doctor/examination.h"

void checks_run(struct examination *examination);

#endif
