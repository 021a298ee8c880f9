# The arm's scenarios and its benchmark check it against Orocos KDL, which nothing else links.

KDL_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard test/scenario/arm_model_*_test.c))
KDL_LIBS = $(shell pkg-config --libs orocos-kdl) -lstdc++
KDL_TWIN := $(BUILD)/obj/test/kdl/kdl_arm.o $(call objects,test/kdl/twin.c)

# As KDL itself is built, whatever the variant: the baseline must be fair, and is not under test.
$(BUILD)/obj/test/kdl/kdl_arm.o: test/kdl/kdl_arm.cpp test/kdl/kdl_arm.h
	@mkdir -p $(@D)
	$(CXX) -O2 -DNDEBUG -Wall -Wextra $(if $(WERROR),-Werror) -Itest \
		$(patsubst -I%,-isystem %,$(shell pkg-config --cflags eigen3)) -c -o $@ $<

$(KDL_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(call objects,test/kdl/bed.c) $(KDL_TWIN) \
		$(TEST_SUPPORT) $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $(CHECK_LIBS) $(ADMITD_LIBS) $(KDL_LIBS)

$(BUILD)/test/bench/arm_bench: $(KDL_TWIN) $(call objects,test/bench/arm_bench.c \
		test/bench/series.c test/support/arm_params.c test/support/random.c) $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $(ADMITD_LIBS) $(KDL_LIBS)
