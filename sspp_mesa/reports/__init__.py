"""What commands write: a folder of figures and tables, with one page that holds them."""
