if WITH_ENGINE
bin_PROGRAMS += ocl-engine
noinst_LIBRARIES += libengine.a
endif

ocl_engine_SOURCES = engine/cli/main.c
ocl_engine_LDADD = $(ENGINE_LINK)
ENGINE_LINK = libengine.a $(STDLIB) $(ENGINE_LIBS) $(BASE_LIBS) -lm

libengine_a_SOURCES =
CLUSTER_LUA =

include engine/channels/local.mk
include engine/cli/local.mk
include engine/gateway/local.mk
include engine/keeper/local.mk
include engine/memory/local.mk
include engine/net/local.mk
include engine/os/local.mk
include engine/providers/local.mk
include engine/sandbox/local.mk
include engine/sessions/local.mk
include engine/spawner/local.mk
include engine/state/local.mk
include engine/text/local.mk
include engine/tools/local.mk
include engine/wire/local.mk
include engine/worker/local.mk
