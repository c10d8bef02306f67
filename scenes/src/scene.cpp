#include "clearway/planning/planner.hpp"
