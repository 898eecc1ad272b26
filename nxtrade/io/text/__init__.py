"""From files to cells: what every reader of tables shares."""
