#include "clearway/model/robot.hpp"
