# The daemon's own tick, gates and retained state run in virtual time, so its clock is replaced.

$(BUILD)/test/scenario/plant_test: $(call objects,$(wildcard test/plant/*.c))
$(BUILD)/test/scenario/plant_test: LDFLAGS += -Wl,--wrap=clock_gettime,--wrap=clock_nanosleep
$(BUILD)/test/scenario/plant_test: CHECK_LIBS += $(TEST_SUPPORT) $(ARCHIVE)
