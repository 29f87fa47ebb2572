# Stands in for the whole project when pip is to make the wheel of a build that exists already.
# See pyproject.toml.
cmake_minimum_required(VERSION 3.25)
project(szl_prebuilt LANGUAGES NONE)
install(SCRIPT $ENV{SZL_PREBUILT}/cmake_install.cmake COMPONENT wheel)
