/* The checks that call no provider or channel. A new one is one function and one row in checks.c.
 */
#ifndef OCL_DOCTOR_CHECKS_H
#define OCL_DOCTOR_CHECKS_H

#include "engine/doctor/examination.h"

void checks_run(struct examination *examination);

#endif
