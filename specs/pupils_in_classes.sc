# Planning a trial that randomises classes and tests their pupils.
# The figures are invented: put in your own.
study trial {
  let pupils = 20  # in each class
  let between = 0.15  # the share of the variance in scores that lies between classes
  let gain = 0.3  # the effect, in standard deviations

  # `clusters` counts the classes of both arms together.
  power with_40_classes = cluster_trial(clusters = 40, cluster_size = pupils, icc = between,
    effect = gain)
  power classes_needed = cluster_trial(clusters = ?, cluster_size = pupils, icc = between,
    effect = gain, power = 80%)
  power with_a_pretest = cluster_trial(clusters = ?, cluster_size = pupils, icc = between,
    effect = gain, explained = 50%, explained_within = 50%, power = 80%)
  sensitivity if_classes_differ = classes_needed over between in [0.1, 0.15, 0.25]
}
