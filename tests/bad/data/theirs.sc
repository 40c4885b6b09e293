model usual { fixed level + treatment; random level by case }
