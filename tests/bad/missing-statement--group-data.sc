study trial {
  design randomized
  estimate g = standardized_difference()
}
