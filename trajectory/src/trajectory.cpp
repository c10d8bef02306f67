#include "clearway/trajectory/trajectory.hpp"
