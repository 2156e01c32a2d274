TEA = "thé"
