"""One agent in an arena: the model of Lecheval & Mann 2023."""
