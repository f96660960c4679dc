/**
 * Imports a package of this folder. They stand apart so that an install of limid from git does not fetch them.
 *
 * @param {string} name
 */
export const load = (name) => import(name);
