if WITH_ENGINE
bin_PROGRAMS += ocl-engine
noinst_LIBRARIES += libengine.a
endif

ocl_engine_SOURCES = engine/main.c
ocl_engine_LDADD = $(ENGINE_LINK)
ENGINE_LINK = libengine.a $(STDLIB) $(ENGINE_LIBS) $(BASE_LIBS) -lm

libengine_a_SOURCES = engine/options.c engine/options.h
CLUSTER_LUA =

include engine/admin/local.mk
include engine/api/local.mk
include engine/cluster/local.mk
include engine/control/local.mk
include engine/core/local.mk
include engine/doctor/local.mk
include engine/gateway/local.mk
include engine/ipc/local.mk
include engine/memory/local.mk
include engine/net/local.mk
include engine/provider/local.mk
include engine/spawner/local.mk
include engine/store/local.mk
include engine/team/local.mk
include engine/tools/local.mk
include engine/webchat/local.mk
include engine/worker/local.mk
include engine/sandbox/local.mk
include engine/cron/local.mk
include engine/channels/local.mk
