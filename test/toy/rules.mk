# The real programs, with one more kind of unit. Its table of kinds takes the place of the daemon's.

TOY_PROGRAMS := $(BUILD)/test/toy/admitd $(BUILD)/test/toy/admitctl

$(TOY_PROGRAMS): $(BUILD)/test/toy/%: $(BUILD)/obj/daemon/%/main.o $(call objects,test/toy/puck.c) $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $(ADMITD_LIBS) $(ADMITCTL_LIBS)

test-system: $(TOY_PROGRAMS)
