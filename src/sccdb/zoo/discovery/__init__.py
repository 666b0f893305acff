"""From a table to an equation, after Cao et al. (doi:10.20517/jmi.2022.04)."""
