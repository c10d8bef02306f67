#include "clearway/parsing/load_robot.hpp"
