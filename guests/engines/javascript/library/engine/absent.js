// Stands for each module of Node that the library lacks.

export {};
