# Unit tests are declared by szl_layer(); this file adds the tests of whole programs.
