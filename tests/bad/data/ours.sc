model usual { fixed level + treatment; random level by case; errors ar1 }
